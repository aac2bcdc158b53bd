"""The builtins that change the shell's own state. `bash.BUILTINS` names them."""
