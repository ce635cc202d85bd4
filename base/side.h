/* The two sides of a comparison, as indexes. */
#pragma once

enum { OLD, NEW, SIDES };

static inline const char *side_name(int side)
{
    return side == OLD ? "old" : "new";
}
