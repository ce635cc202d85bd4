# The assembler embeds the stylesheet, which the compiler's list of dependencies does not show.
$(BUILD)/obj/report/html/page.o: report/html/page.css
