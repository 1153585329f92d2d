"""Turn a Judgement into text, a module for each format. Decides nothing."""
