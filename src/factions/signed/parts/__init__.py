"""The stages behind `cheeger`: embed, cluster, localise, sweep, improve and bound."""
