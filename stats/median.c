/* Order statistics, with the ranks that benchstat picks. */
#include "stats/median.h"

#include <math.h>

enum { EXACT_COEFFICIENTS = 20, EXACT_RANKS = 30 };

/* The chance that exactly k of n values lie below the median. */
static double chance_below(int k, int n)
{
    if (k < 0 || k > n)
        return 0;
    /* benchstat changes method at the same size, and its rounding then decides between ties. */
    if (n > EXACT_COEFFICIENTS)
        return ldexp(exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)), -n);
    double ways = 1;
    for (int i = 1; i <= k; i++)
        ways = ways * (n - k + i) / i;
    return ldexp(ways, -n);
}

static struct ranks binomial_ranks(int n, double confidence)
{
    int low = n / 2, high = low + 1;
    for (double covered = chance_below(low, n); covered < confidence && (low > 0 || high <= n);) {
        double down = chance_below(low - 1, n), up = chance_below(high, n);
        covered += fmax(down, up);
        if (down >= up)
            low--;
        else
            high++;
    }
    return (struct ranks){(size_t)low, (size_t)high};
}

/* The normal approximation to the chance that at most x of n values lie below the median. */
static double chance_up_to(double x, double n)
{
    return erfc((n / 2 - x) / sqrt(n / 2)) / 2;
}

static struct ranks normal_ranks(double n, double confidence)
{
    double low = floor((n + 1) / 2);
    while (low > 0 && chance_up_to(low - 0.5, n) > (1 - confidence) / 2)
        low--;
    double high = n + 1 - low;
    if (high > low && chance_up_to(high - 1.5, n) - chance_up_to(low - 0.5, n) >= confidence)
        high--;
    return (struct ranks){(size_t)low, (size_t)high};
}

struct ranks median_ranks(size_t count, double confidence)
{
    if (confidence >= 1)
        return (struct ranks){0, count + 1};
    return count <= EXACT_RANKS ? binomial_ranks((int)count, confidence)
                                : normal_ranks((double)count, confidence);
}

size_t median_samples_needed(double confidence, size_t limit)
{
    for (size_t count = 2; count <= limit; count++) {
        struct ranks ranks = median_ranks(count, confidence);
        if (ranks.low > 0 && ranks.high <= count)
            return count;
    }
    return 0;
}

struct summary summarize_by_median(const double *values, size_t count, struct ranks ranks)
{
    double below = values[(count - 1) / 2], above = values[count / 2];
    return (struct summary){
        .center = below + (above / 2 - below / 2),
        .low = ranks.low > 0 ? values[ranks.low - 1] : -INFINITY,
        .high = ranks.high <= count ? values[ranks.high - 1] : INFINITY,
    };
}

struct summary summarize_by_mode(const double *values, size_t count)
{
    struct summary summary = {values[0], values[0], values[count - 1]};
    for (size_t i = 0, run = 0, longest = 0; i < count; i++) {
        run = i > 0 && values[i] == values[i - 1] ? run + 1 : 1;
        if (run > longest) {
            longest = run;
            summary.center = values[i];
        }
    }
    return summary;
}
