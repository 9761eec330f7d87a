# The judge of `--model fast`, added to what fast.yaml and fast_hard.yaml trained.
student: runs/student
output_dir: runs/fast
labels: runs/teacher.jsonl

# Passes over each source in one epoch.
taught: 0.8
taught_pairs: 1
passages: 1
passage_pairs: 1
written: 1
reworded: 0
strangers: 0.55
documents: 2.5
implicit_pairs: 3
explicit_pairs: 0
posts: 0
post_pairs: 0
prose_pairs: 1.5
ecare: 0.4
copa: 1
because: 0

num_train_epochs: 3
per_device_train_batch_size: 1  # of batch_places places
learning_rate: 0.001
warmup_steps: 50
weight_decay: 0.1

save_strategy: "no"
logging_strategy: epoch
dataloader_pin_memory: false
