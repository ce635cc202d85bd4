/* Student's t distribution for whole degrees of freedom, from its finite series in an angle. */
#include "stats/student.h"

#include <math.h>

double student_tails(double t, double freedom)
{
    long n = lround(freedom);
    double angle = atan(fabs(t) / sqrt(freedom)), cosine = cos(angle);
    double term = n % 2 ? cosine : 1, sum = 0;
    for (long power = n % 2; power < n - 1; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    double within = n % 2 ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum;
    return fmax(0, 1 - within);
}

double student_critical(double tails, double freedom)
{
    double low = 0, high = M_PI_2; /* of the angle, which unlike t is bounded */
    for (int step = 0; step < 52; step++) {
        double middle = (low + high) / 2;
        if (student_tails(sqrt(freedom) * tan(middle), freedom) > tails)
            low = middle;
        else
            high = middle;
    }
    return sqrt(freedom) * tan(high);
}
