-- The published catalog. These tables belong to no user, and hold no user's text. A version never changes.

-- One row at most. With none, or with no version, the folder's catalog is in use.
CREATE TABLE catalog (
    is_the_row      boolean PRIMARY KEY DEFAULT true CHECK (is_the_row),
    version         text COLLATE "C",
    entries         integer NOT NULL DEFAULT 0,
    published_at    timestamptz,
    embedded        text,                              -- the version and the model whose vectors are complete
    embedding_until timestamptz                        -- the lease of whoever is making them
);

-- Versions of which parts are still to come.
CREATE TABLE catalog_uploads (
    version    text COLLATE "C" PRIMARY KEY,
    total      integer NOT NULL,
    received   integer NOT NULL DEFAULT 0,
    started_at timestamptz NOT NULL
);

CREATE TABLE catalog_entries (
    version text COLLATE "C" NOT NULL,
    number  integer NOT NULL,
    key     text COLLATE "C" NOT NULL,
    entry   json NOT NULL,
    PRIMARY KEY (version, number)
);
-- The key leads, so that a read by number is never planned on this index.
CREATE UNIQUE INDEX catalog_entries_by_key ON catalog_entries (key, version);

-- The index of knowledge/index.py, spread over pages by a hash of the heading. Each part adds a row to a page.
CREATE TABLE catalog_pages (
    version text COLLATE "C" NOT NULL,
    page    integer NOT NULL,
    part    integer NOT NULL,                          -- the number of its first entry
    lists   json NOT NULL,
    PRIMARY KEY (version, page, part)
);

-- For the folder's catalog too.
CREATE TABLE catalog_vectors (
    embedded text COLLATE "C" NOT NULL,                -- as in `catalog`
    number   integer NOT NULL,
    digest   text COLLATE "C" NOT NULL,                -- of the model and the text, so that none is embedded twice
    signs    bytea NOT NULL,                           -- both are empty if the embedder refused the text
    vector   bytea NOT NULL,
    PRIMARY KEY (embedded, number)
);
CREATE INDEX catalog_vectors_by_digest ON catalog_vectors (digest);
