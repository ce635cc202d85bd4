# The assembler embeds the stylesheet, which the compiler's list of dependencies does not show.
$(BUILD)/obj/analysis/html/page.o: analysis/html/page.css
