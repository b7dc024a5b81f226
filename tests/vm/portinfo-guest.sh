# shellcheck shell=dash
# What portinfo.bats does in the guest. A soft-RoCE device has one port, so there are two devices.

# soft_roce NUMBER ADDRESS: GID 0 comes from the MAC address and, with IPv6 off, GID 1 from ADDRESS.
soft_roce() {
  ip link add "net$1" type dummy &&
    echo 1 >"/proc/sys/net/ipv6/conf/net$1/disable_ipv6" &&
    ip address add "$2/24" dev "net$1" &&
    ip link set "net$1" up &&
    rdma link add "rxe$1" type rxe netdev "net$1"
}

two_devices() { ip link set lo up && soft_roce 0 192.0.2.1 && soft_roce 1 198.51.100.1; }

step setup two_devices
step first portinfo show rxe0 1 1
step second portinfo show rxe1 1 1
step no-port portinfo show rxe0 2 1
step no-gid portinfo show rxe0 1 9
step send portinfo send rxe0 1 4096
