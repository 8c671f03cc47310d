"""People's decisions, what they add up to, and the queues of records that wait for one."""
