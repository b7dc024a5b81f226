# shellcheck shell=dash
# What modules.bats does with the example driver in the guest.

soft_roce() {
  ip link set lo up &&
    ip address add 192.0.2.1/24 dev dummy0 &&
    ip link set dummy0 up &&
    rdma link add rxe0 type rxe netdev dummy0
}

lnd_ping() { echo "$*" >/sys/module/lnd/parameters/ping; }

# The server may still be tearing down, and logging, when the client returns.
settled() { "$@" && sleep 1; }

step setup settled soft_roce
step lnd-load insmod /lnd.ko listen=192.0.2.1
step lnd-bulk lnd_ping 192.0.2.1
step lnd-version lnd_ping 192.0.2.1 4096 2
step lnd-odd lnd_ping 192.0.2.1 12345
step lnd-byte lnd_ping 192.0.2.1 1
step lnd-huge lnd_ping 192.0.2.1 262145
step lnd-address lnd_ping 192.0.2
step lnd-unload rmmod lnd
step lnd-leftovers rdma resource show

step lnd-client insmod /lnd.ko
step lnd-nobody lnd_ping 192.0.2.1
step lnd-client-unload rmmod lnd

step lnd-reload insmod /lnd.ko listen=192.0.2.1
step lnd-removal rdma link delete rxe0
step lnd-last-unload settled rmmod lnd
step taint cat /proc/sys/kernel/tainted
