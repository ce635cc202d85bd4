/* holding SLOTS COMMAND...: runs the command with that many slots of the PMU taken. */
#include "tests/pmu/hold.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc > 2 && hold_slots(strtol(argv[1], NULL, 10)))
        execvp(argv[2], argv + 2);
    perror("holding");
    return 1;
}
