// gcc -O2 | gcc -O2 -DLOCKED | atomics new deposit;
#include "case.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *idle(void *nothing)
{
    return nothing;
}

NOINLINE void deposit(uint32_t *balance, uint32_t amount)
{
#ifdef LOCKED
    pthread_mutex_lock(&mutex);
#endif
    *balance += amount;
#ifdef LOCKED
    pthread_mutex_unlock(&mutex);
#endif
}

CASE(pthread_t other; pthread_create(&other, NULL, idle, &mutex);
     pthread_join(other, NULL), for (size_t i = 0; i < n / 4; i++) deposit(&out[i % 64], v[i]))
