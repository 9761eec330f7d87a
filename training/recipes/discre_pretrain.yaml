# The default model's first stage: one pass over the unlabelled posts, predicting the senses of their connectives
# (often with the connective taken out) and their own wording, with some labelled data mixed in.
output_dir: runs/discre_pretrain
processor: runs/tagger
word_vectors: spacy:en_core_web_lg

embedding_size: 160
word_hidden_size: 160
argument_hidden_size: 96
attention_size: 48
pair_hidden_size: 192
pooling: both
word_context: message
use_spelling: true
use_marks: true
detect_relations: true
sense_loss: categorical
message_pooling: full
dropout: 0.1
input_dropout: 0.05
word_dropout: 0.02

pool_share: 0.25
pool_twins: 0.6
meaning_posts: 300000
wording_weight: 8
gdtb_share: 0.2
labelled_share: 0.2

num_train_epochs: 4
per_device_train_batch_size: 96
learning_rate: 0.005
warmup_steps: 100
weight_decay: 0.05

eval_strategy: epoch
save_strategy: epoch
logging_strategy: epoch
save_total_limit: 2
metric_for_best_model: score
dataloader_pin_memory: false
