"""`fed pool`: meta-analysis of estimates from partners who run no agent, alone or beside a run's sites."""
