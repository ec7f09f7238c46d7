/* The known answer. A cosine wave that fits the plate keeps its shape, and each step shrinks it by a known factor. */
#ifndef DIFFUSE_WAVES_H
#define DIFFUSE_WAVES_H

typedef struct comparison {
  double error;    /* the worst in any wave's amplitude, over the root mean square of the initial temperature */
  double contrast; /* the standard deviation of the final temperature */
} comparison;

/* Compares 64 waves, from the longest to the shortest, in size × size temperatures after `steps` steps. */
comparison compare_waves(const double *temperature, int size, int steps, double dt);

#endif
