"""A deck of slides for each chapter, made from the chapter's own text and outputs."""
