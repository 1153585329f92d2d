"""What each command does, apart from any terminal."""
