"""The reports and tables of the studies, the audit and tuning."""
