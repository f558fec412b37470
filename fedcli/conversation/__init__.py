"""The prompt of `fed ask`: follow-up questions, and the choices that are put to the researcher."""
