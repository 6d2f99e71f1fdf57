/* verdicts.h - Slurm's errors, by libslurm's code and by the words that its commands print.
 * The includer defines VERDICT(code, words, fault, key, advice), where `key` is the one at fault
 * below `slurm` in a campaign file. An answer that is not here is a refusal. */
/* clang-format off */
#define SEE_PARTITIONS "`sinfo` lists the partitions"
#define SEE_ACCESS "`scontrol show partition` tells who may use it"
#define SEE_LIMITS "`scontrol show partition` gives its limits"
#define SEE_ASSOCIATIONS "`sacctmgr show assoc user=$USER` lists yours"

VERDICT(ESLURM_INVALID_PARTITION_NAME, "Invalid partition name", REFUSED, "partition", SEE_PARTITIONS)
VERDICT(ESLURM_DEFAULT_PARTITION_NOT_SET, "No partition specified", REFUSED, "partition", SEE_PARTITIONS)
VERDICT(ESLURM_ACCESS_DENIED, "Access/permission denied", REFUSED, "partition", SEE_ACCESS)
VERDICT(ESLURM_JOB_MISSING_REQUIRED_PARTITION_GROUP, "group not permitted", REFUSED, "partition", SEE_ACCESS)
VERDICT(ESLURM_INVALID_NODE_COUNT, "Node count specification", REFUSED, "partition", SEE_LIMITS)
VERDICT(ESLURM_INVALID_ACCOUNT, "Invalid account", REFUSED, "account", SEE_ASSOCIATIONS)
VERDICT(ESLURM_INVALID_QOS, "Invalid qos", REFUSED, "qos", SEE_ASSOCIATIONS)
VERDICT(ESLURM_INVALID_FEATURE, "Invalid feature", REFUSED, "constraint", "`sinfo -o %f` lists the features")
VERDICT(ESLURM_RESERVATION_INVALID, "reservation is invalid", REFUSED, "reservation", "`scontrol show reservation` lists them")
VERDICT(ESLURM_RESERVATION_ACCESS, "denied to requested reservation", REFUSED, "reservation", "`scontrol show reservation` tells who may use it")
VERDICT(ESLURM_INVALID_NODE_NAME, "Invalid node name", REFUSED, "exclude", "`sinfo -N` lists the nodes")
VERDICT(ESLURM_INVALID_TIME_LIMIT, "time limit is invalid", REFUSED, "time", "`sinfo -o '%P %l'` gives the limits")
VERDICT(ESLURM_MISSING_TIME_LIMIT, "Time limit specification required", REFUSED, "time", "this cluster needs one")
VERDICT(ESLURM_INVALID_TASK_MEMORY, "Memory required by task", REFUSED, "memory", SEE_LIMITS)
/* How most sites' submission filters say no. */
VERDICT(SLURM_ERROR, "Unspecified error", REFUSED, NULL, NULL)

VERDICT(ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE, "node configuration is not available", NO_NODES, NULL, NULL)
VERDICT(ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE, "partition configuration not available", NO_NODES, "partition", SEE_LIMITS)
VERDICT(ESLURM_INVALID_GRES, "Invalid generic resource", NO_NODES, NULL, NULL)
VERDICT(ESLURM_ACCOUNTING_POLICY, "violates accounting/QOS policy", LIMIT, NULL, NULL)

VERDICT(EAGAIN, "Resource temporarily unavailable", NOT_NOW, NULL, "its queue is full")
/* ESLURM_ERROR_ON_DESC_TO_RECORD_COPY in 22.05, and ESLURM_MAX_JOB_COUNT in later releases. */
VERDICT(2007, "Unable to create job record", NOT_NOW, NULL, "its queue is full")
VERDICT(2007, "MaxJobCount", NOT_NOW, NULL, "its queue is full")
VERDICT(ESLURM_NOT_TOP_PRIORITY, "insufficient priority", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_WRITING_TO_FILE, "I/O error writing script", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_DISABLED, "presently disabled", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_SUBMISSIONS_DISABLED, "submissions disabled", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_NODES_BUSY, "nodes are busy", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_NODE_NOT_AVAIL, "Required node not available", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_PORTS_BUSY, "ports are in use", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_PARTITION_DOWN, "Partition in DOWN state", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_PARTITION_NOT_AVAIL, "Required partition not available", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_RESERVATION_BUSY, "reservation is in use", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_RESERVATION_NOT_USABLE, "reservation not usable now", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_RESERVATION_MAINT, "maintenance reservation", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_QOS_THRES, "QOS usage threshold", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_JOB_HELD, "in held state", NOT_NOW, NULL, NULL)
VERDICT(ESLURM_TRANSITION_STATE_NO_UPDATE, "can not be altered now", NOT_NOW, NULL, NULL)

VERDICT(SLURM_COMMUNICATIONS_CONNECTION_ERROR, "Communication connection failure", UNREACHABLE, NULL, NULL)
VERDICT(SLURMCTLD_COMMUNICATIONS_CONNECTION_ERROR, "(connect failure)", UNREACHABLE, NULL, NULL)
VERDICT(ESLURM_IN_STANDBY_MODE, "in standby mode", UNREACHABLE, NULL, NULL)
VERDICT(SLURM_PROTOCOL_VERSION_ERROR, "Incompatible versions", UNCERTAIN, NULL, "with libslurm, build campaignd again or use `scheduler: sbatch`")
/* clang-format on */
