"""Voters each choose a line of a record's menu; `layers.voting` counts their votes."""
