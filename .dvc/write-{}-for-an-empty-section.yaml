# The defaults for sections that params.yaml leaves out. DVC refuses a section with nothing under it before accentlab
# can run, and its error message shows this file's name.
selections: {}
systems: {}
fusions: {}
test_corpora: {}
