"""Generated commands, judged against real bash."""
