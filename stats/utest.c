/*
 * U counts the pairs in which the base's value is the greater, and ties as halves; the code keeps
 * 2U, a whole number. Under the null hypothesis every split of the pooled values is equally likely.
 */
#include "stats/utest.h"

#include "base/memory.h"

#include <math.h>
#include <sys/param.h>

enum { EXACT_WITHOUT_TIES = 50, EXACT_WITH_TIES = 25 };

/* The pooled values, as runs of equal ones. */
struct pool {
    size_t base_count, other_count, twice_u;
    size_t run_count;
    size_t runs[2 * EXACT_WITH_TIES]; /* the lengths of the first ones */
    double tie_term;                  /* the sum of length cubed less length */
};

static double choose(size_t n, size_t k)
{
    double ways = 1;
    for (size_t i = 1; i <= k; i++)
        ways = ways * (double)(n - k + i) / (double)i;
    return ways;
}

static struct pool pool_of(const double *base, size_t m, const double *other, size_t n)
{
    struct pool pool = {.base_count = m, .other_count = n};
    for (size_t i = 0, j = 0; i < m || j < n; pool.run_count++) {
        double value = j == n || (i < m && base[i] < other[j]) ? base[i] : other[j];
        size_t i_before = i, j_before = j;
        while (i < m && base[i] == value)
            i++;
        while (j < n && other[j] == value)
            j++;
        size_t length = (i - i_before) + (j - j_before);
        pool.twice_u += (i - i_before) * (j_before + j);
        pool.tie_term += (double)length * (double)length * (double)length - (double)length;
        if (pool.run_count < COUNT_OF(pool.runs))
            pool.runs[pool.run_count] = length;
    }
    return pool;
}

/*
 * The splits with each U are the coefficients of the Gaussian binomial, the product over i of
 * (1 - q^(n+i)) / (1 - q^i). C(100, 50) needs 97 bits, and wrapping on the way does no harm.
 */
static double p_without_ties(size_t m, size_t n, size_t u)
{
    unsigned __int128 *ways = xcalloc(u + 1, sizeof *ways), tail = 0;
    ways[0] = 1;
    for (size_t i = 1; i <= m; i++) {
        for (size_t at = u; at >= n + i; at--)
            ways[at] -= ways[at - (n + i)];
        for (size_t at = i; at <= u; at++)
            ways[at] += ways[at - i];
    }
    for (size_t at = 0; at <= u; at++)
        tail += ways[at];
    free(ways);
    return 2 * (double)tail / choose(m + n, m);
}

/*
 * ways[k][x] counts the splits of the first `seen` values that give k to a sample of m, with 2U = x
 * so far. Extends that by a run, leaving out what can no longer end with 2U <= top.
 */
static void add_run(double *ways, size_t m, size_t top, size_t seen, size_t run)
{
    for (size_t k = MIN(seen, m) + 1; k-- > 0;) {
        for (size_t given = 1; given <= MIN(run, m - k); given++) {
            size_t gain = given * (2 * (seen - k) + run - given);
            size_t still_to_come = 2 * (m - k - given) * (seen + run - k - given);
            if (gain + still_to_come > top)
                continue;
            size_t last = MIN(top - gain - still_to_come, 2 * k * (seen - k));
            const double *from = ways + k * (top + 1);
            double *to = ways + (k + given) * (top + 1) + gain, weight = choose(run, given);
            for (size_t x = 0; x <= last; x++)
                to[x] += weight * from[x];
        }
    }
}

/* With ties and unequal sizes the distribution is lopsided, so both tails are counted. */
static double p_with_ties(const struct pool *pool, size_t m, size_t twice_u)
{
    double *ways = xcalloc((m + 1) * (twice_u + 1), sizeof *ways);
    size_t seen = 0;
    ways[0] = 1;
    for (size_t i = 0; i < pool->run_count; seen += pool->runs[i++])
        add_run(ways, m, twice_u, seen, pool->runs[i]);
    const double *complete = ways + m * (twice_u + 1);
    double below = 0, at = complete[twice_u], all = choose(seen, m);
    for (size_t x = 0; x < twice_u; x++)
        below += complete[x];
    free(ways);
    return 2 * fmin(below + at, all - below) / all;
}

static double p_by_normal(const struct pool *pool)
{
    double pairs = (double)pool->base_count * (double)pool->other_count;
    double total = (double)(pool->base_count + pool->other_count);
    double variance = pairs / 12 * (total + 1 - pool->tie_term / (total * (total - 1)));
    double excess = ((double)pool->twice_u - pairs) / 2;
    excess -= 0.5 * ORDER(excess, 0);
    double lower_tail = erfc(-excess / sqrt(2 * variance)) / 2;
    return 2 * fmin(lower_tail, 1 - lower_tail);
}

static double p_of(const struct pool *pool)
{
    size_t m = pool->base_count, n = pool->other_count;
    bool tied = pool->run_count < m + n;
    if (pool->run_count == 1)
        return 1;
    if (MAX(m, n) > (tied ? EXACT_WITH_TIES : EXACT_WITHOUT_TIES))
        return p_by_normal(pool);
    /* The sample with the smaller U has the shorter table, and the same p. */
    size_t lesser = MIN(pool->twice_u, 2 * m * n - pool->twice_u);
    return fmin(1, tied ? p_with_ties(pool, lesser == pool->twice_u ? m : n, lesser)
                        : p_without_ties(m, n, lesser / 2));
}

double utest_p(const double *base, size_t base_count, const double *other, size_t other_count)
{
    struct pool pool = pool_of(base, base_count, other, other_count);
    return p_of(&pool);
}

double utest_least_p(size_t base_count, size_t other_count)
{
    return p_of(&(struct pool){.base_count = base_count,
                               .other_count = other_count,
                               .run_count = base_count + other_count});
}

size_t utest_samples_needed(double alpha, size_t limit)
{
    for (size_t count = 1; count <= limit; count++)
        if (utest_least_p(count, count) <= alpha)
            return count;
    return 0;
}
