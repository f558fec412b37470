"""The blind relay, through which researchers reach sites that open no inbound port."""
