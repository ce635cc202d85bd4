/* Student's t distribution. */
#pragma once

/* The chance of a value further from 0 than `t`, on either side. */
double student_tails(double t, double freedom);

/* The `t` whose student_tails is `tails`. */
double student_critical(double tails, double freedom);
