"""The exact fence: seccomp hands each writing system call to a supervisor, which asks the judge."""
