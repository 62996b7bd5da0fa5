"""A shelf in a PostgreSQL database, which many machines share."""
