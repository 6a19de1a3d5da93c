var REMOTE_PACKAGE_BASE = 'program.data';
loadPackage({files:[{filename:"/a/\x62",start:0,end:1e3},{"filename":'/writable/it\'s',start:1e3,end:4096}]});
throw new Error("NODERAWFS is currently only supported"); abort("OOM");
