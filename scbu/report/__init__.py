"""Results for people to read: HTML reports and pages, terminal summaries, and notebook views."""
