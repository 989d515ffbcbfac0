-- The corpus files that this database's imports made. It deletes no others: they may belong to a
-- database that was moved aside.
CREATE TABLE written_files (file TEXT PRIMARY KEY) WITHOUT ROWID;
