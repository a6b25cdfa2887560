%% Stands in for kernel's header.

-record(file_info, {size, type, access, atime, mtime, ctime, mode, links, major_device,
                    minor_device, inode, uid, gid}).
-record(file_descriptor, {module, data}).
