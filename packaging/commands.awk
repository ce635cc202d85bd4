# Turns the -help of several commands into roff. A flag that reads as it did under an earlier
# command is only named.

function escaped(text)
{
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\\\-", text)
    gsub(/'/, "\\\\(aq", text)
    gsub(/`/, "\\\\(ga", text)
    return "\\&" text
}

function end_flag(    name, argument, first)
{
    if (flag == "")
        return
    name = argument = flag
    sub(/ .*/, "", name)
    sub(/^[^ ]* ?/, "", argument)
    first = first_under[flag, meaning]
    if (first == "") {
        first_under[flag, meaning] = command
        print ".TP\n\\fB" escaped(name) "\\fR \\fI" escaped(argument) "\\fR\n" escaped(meaning)
    } else {
        shared[first] = shared[first] (shared[first] == "" ? "" : ", ") "\\%\\fB" escaped(name) "\\fR"
    }
    flag = ""
}

function end_part(    i)
{
    end_flag()
    if (part == "Usage:" || part == "Example:")
        print ".EE\n.RE"
    for (i = 1; i <= commands; i++)
        if (shared[names[i]] != "")
            print ".PP\nAs for \\fBcperf " names[i] "\\fR: " shared[names[i]] "."
    split("", shared)
    part = ""
}

/^cperf [a-z]+: / {
    end_part()
    command = names[++commands] = substr($2, 1, length($2) - 1)
    sub(/^[^:]*: /, "")
    print ".SS cperf " command "\n" escaped(toupper(substr($0, 1, 1)) substr($0, 2)) "."
    next
}
/^$/ { end_part(); next }
/^Flags:$/ { part = $0; next }
/^(Usage|Example):$/ { part = $0; print ".PP\n" part "\n.RS 4\n.EX"; next }
part == "Flags:" && /^  -(help|version) / { end_flag(); next }
part == "Flags:" && /^  -/ {
    end_flag()
    # The meaning starts after two blanks or, when the flag fills its column, after its argument.
    line = substr($0, 3)
    if (!match(line, /  +/))
        match(line, / [^ ]+ /)
    flag = substr(line, 1, RSTART + RLENGTH - 1)
    meaning = substr(line, RSTART + RLENGTH)
    sub(/ +$/, "", flag)
    next
}
part == "Flags:" { sub(/^ +/, ""); meaning = meaning " " $0; next }
part == "" { part = "details"; print ".PP" }
{ sub(/^  /, ""); print escaped($0) }
END { end_part() }
