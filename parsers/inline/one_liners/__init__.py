"""Perl and Ruby. Neither is interpreted: code is judged by its plain file calls, or else by its words."""
