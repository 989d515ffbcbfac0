-- Which entries are one track has changed, so the corpus is worked out again when it is next read.
INSERT INTO files SELECT 'outdated', '' WHERE EXISTS (SELECT 1 FROM files);
