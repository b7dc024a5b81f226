#ifndef LINUX_DEVICE_H
#define LINUX_DEVICE_H

#include <linux/device/class.h>
#include <linux/fs.h>

#endif
