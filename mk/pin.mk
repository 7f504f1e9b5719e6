# `make pin` rewrites the record of the built-in course's questions that tests/unit/release_test.c
# holds it to. Answers that students stored for a question whose hash changes go to review.

.PHONY: pin
pin:
	WARPTUTOR_PIN=1 $(MAKE) unit SUITE=release
