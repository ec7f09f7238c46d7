/* Listing allocates nothing and cannot fail. The dynamic loader calls it with its own lock held, so nothing here calls
 * the loader. */
#include "runtime/listing.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ek_listing_ *newest;
static size_t count;

void ek_list_kernel_(ek_listing_ *listing) {
  pthread_mutex_lock(&lock);
  listing->next = newest;
  listing->previous = &newest;
  if (newest) newest->previous = &listing->next;
  newest = listing;
  count++;
  pthread_mutex_unlock(&lock);
}

void ek_unlist_kernel_(ek_listing_ *listing) {
  pthread_mutex_lock(&lock);
  if (listing->previous) {
    *listing->previous = listing->next;
    if (listing->next) listing->next->previous = listing->previous;
    listing->previous = NULL;
    count--;
  }
  if (listing->described) free(listing->described), listing->described = NULL;
  pthread_mutex_unlock(&lock);
}

ek_listing_ **ek_listed_kernels(void) {
  pthread_mutex_lock(&lock);
  ek_listing_ **const all = (ek_listing_ **)calloc(count + 1, sizeof *all);
  size_t left = count;
  for (ek_listing_ *listing = newest; all && listing; listing = listing->next) all[--left] = listing;
  pthread_mutex_unlock(&lock);
  return all;
}
