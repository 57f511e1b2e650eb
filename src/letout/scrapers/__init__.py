"""One polite HTTP client, and parsers for calendars, posts and weather."""
