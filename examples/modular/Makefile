# Verifies each application by itself, and then what lies between them. With make -j, or with one
# target for each job of a CI matrix, the applications are verified at the same time.
SCAN ?= deadlock-scan
SUMMARIES := $(patsubst apps/%,summaries/%.summary,$(wildcard apps/*))

.PHONY: all
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all: $(SUMMARIES)
	$(SCAN) $(addprefix --with ,$^) --list-modules

# The folders are listed too, so that a removed file counts as a change.
summaries/%.summary: $$(shell find apps/$$*)
	mkdir -p $(@D)
	$(SCAN) summarize apps/$* -o $@ --fail-on never
