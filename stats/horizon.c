/* Holds the long pairs against what the short ones predict. */
#include "stats/horizon.h"

#include "stats/student.h"

#include <math.h>

/* A departure must be this large, and this share of the change, to be worth pairs ten times as
 * long. */
#define LEAST_DEPARTURE 0.01
#define LEAST_SHARE_OF_CHANGE 0.2
/* One long pair in 80 is this many deviations off by chance, and it costs only a second one. */
#define DOUBTFUL_DEVIATIONS 2.5
#define CHANCE_OF_NEEDLESS_LONG_PAIRS 0.01

/* Close to the logarithm of the ratio, and defined where a side is 0. */
static double change_of(const struct value_pair *pair)
{
    double old = pair->sides[OLD], new = pair->sides[NEW];
    if (old > 0 && new > 0)
        return log(new / old);
    return old == new ? 0 : 2 * (new - old) / (fabs(old) + fabs(new));
}

bool horizon_departs(const struct value_pair *short_pairs, size_t short_count,
                     const struct value_pair *long_pairs, size_t long_count)
{
    double count = (double)short_count, mean = 0, squares = 0, departure = 0;
    if (!short_count || !long_count)
        return false;
    for (size_t i = 0; i < short_count; i++)
        mean += change_of(&short_pairs[i]) / count;
    for (size_t i = 0; i < short_count; i++)
        squares += pow(change_of(&short_pairs[i]) - mean, 2);
    for (size_t i = 0; i < long_count; i++) {
        double own = change_of(&long_pairs[i]) - mean;
        if (!(fabs(own) > fmax(LEAST_DEPARTURE, LEAST_SHARE_OF_CHANGE * fabs(mean))) ||
            own * departure < 0)
            return false;
        departure += own / (double)long_count;
    }
    if (short_count == 1)
        return true;
    double error = sqrt(squares / (count - 1) * (1 / count + 1 / (double)long_count));
    return fabs(departure) >
           error * (long_count == 1 ? DOUBTFUL_DEVIATIONS
                                    : student_critical(CHANCE_OF_NEEDLESS_LONG_PAIRS, count - 1));
}
