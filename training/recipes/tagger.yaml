# The tagger and vocabulary that every DiscRE processor carries.
output_dir: runs/tagger
word_vectors: spacy:en_core_web_lg
vocab_size: 36000
embedding_size: 128
hidden_size: 96
layers: 2
dropout: 0.25

num_train_epochs: 14
per_device_train_batch_size: 64
learning_rate: 0.005
warmup_steps: 200
weight_decay: 0.05

eval_strategy: epoch
save_strategy: epoch
logging_strategy: epoch
save_total_limit: 2
load_best_model_at_end: true
metric_for_best_model: score
dataloader_pin_memory: false
