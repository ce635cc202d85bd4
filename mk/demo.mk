# What a newcomer sees first.
.PHONY: demo
demo: all
	$(BUILD)/bin/cperf -bench Varints -counters cycles,instructions
	$(BUILD)/bin/cperf explain -bench 'Varints/samples=2000$$' -col /impl -brief
