"""Bringing a project to the installed version. 0.1.0.json and 0.2.0.yaml hold what those versions wrote into one."""
