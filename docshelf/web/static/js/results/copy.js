// Copying the context.

import { copyText } from "../base/clipboard.js";
import { $ } from "../base/dom.js";
import { toast } from "../base/messages.js";
import { newestOnly } from "../base/tasks.js";
import { counted } from "../base/words.js";
import { leftOut, measure, remeasure, whyNothing } from "./meter.js";

const copy = newestOnly(
  async (signal) => {
    remeasure(); // so that the page shows what is copied, even if a file was edited a moment ago
    const made = measure(signal).then((meter) => {
      const [title, cause] = whyNothing(meter) ?? [];
      if (title || !meter.context) throw new Error(`Nothing was copied. ${title}. ${cause}`);
      return { ...meter.context, lost: leftOut(meter) };
    });
    await copyText(made.then(({ text }) => text));
    const { tokens, lost, notes } = await made;
    toast([`Copied ${counted(tokens, "token")}.`, ...lost].join(" "));
    for (const note of notes) toast(note);
  },
  (error) => toast(error.message),
);

export function startCopy() {
  $("copy").onclick = () => copy();
}
