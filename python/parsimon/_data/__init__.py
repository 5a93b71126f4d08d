"""Reading users' tables: a `frame` gives `features`, a `schema` names them, and a `table` holds their values."""
