"""Hold an output against its answer, in linear time and flat memory."""
