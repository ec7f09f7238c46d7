/* Between start and stop, touching a simulated device's memory from outside its work names the view and aborts. Every
 * other segmentation fault goes to the handler that was there before. */
#ifndef EK_SIM_SEGFAULT_H
#define EK_SIM_SEGFAULT_H

void ek_sim_segfault_start(void);
void ek_sim_segfault_stop(void);

#endif
