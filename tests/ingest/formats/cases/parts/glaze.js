const a = 1
// #region glaze
  dip(pot)
// #endregion glaze
const b = 2
