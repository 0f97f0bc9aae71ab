"""Reading recordings: every clip reaches the library as mono 16 kHz samples at one volume."""
