"""Files in and out: users' tables, labelled corpora and word vectors."""
