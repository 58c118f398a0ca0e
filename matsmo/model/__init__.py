"""What a trained SVM is, whichever solver made it: its kernel, predictions, audit and file."""
