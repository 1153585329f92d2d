"""`judge listen`: receive problems from the Competitive Companion browser extension."""
