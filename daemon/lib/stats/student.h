/* student.h - Student's law at any level, as corrections for many comparisons need it. */
#pragma once

/* The chance of a value further from 0 than t. The degrees of freedom need not be whole. */
double student_p(double t, double degrees);
/* The t at which that chance is `alpha`. */
double student_reach(double alpha, double degrees);
/* The same two for the normal law. */
double normal_p(double z);
double normal_reach(double alpha);
