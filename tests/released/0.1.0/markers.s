# The edge markers of a benchmark binary, as gcc 12 compiled them into libcperf.a 0.1.0.
	.section harness,"ax",@progbits
	.p2align 4
	.globl	model_batch_start
	.hidden	model_batch_start
	.type	model_batch_start, @function
model_batch_start:
.LFB2:
	.cfi_startproc
	movq	$1129578500, -104(%rsp)
	xorl	%ecx, %ecx
	leaq	-104(%rsp), %rax
	movq	$0, -96(%rsp)
	movl	%ecx, %edx
	movq	$0, -88(%rsp)
	movq	$0, -80(%rsp)
	movq	$0, -72(%rsp)
	movq	$0, -64(%rsp)
	rolq $3,  %rdi ; rolq $13, %rdi
	rolq $61, %rdi ; rolq $51, %rdi
	xchgq %rbx,%rbx
	movq	%rdx, -120(%rsp)
	movl	%ecx, %edx
	movq	-120(%rsp), %rax
	leaq	-56(%rsp), %rax
	movq	$1129578497, -56(%rsp)
	movq	$0, -48(%rsp)
	movq	$0, -40(%rsp)
	movq	$0, -32(%rsp)
	movq	$0, -24(%rsp)
	movq	$0, -16(%rsp)
	rolq $3,  %rdi ; rolq $13, %rdi
	rolq $61, %rdi ; rolq $51, %rdi
	xchgq %rbx,%rbx
	movq	%rdx, -112(%rsp)
	movq	-112(%rsp), %rax
	ret
	.cfi_endproc
.LFE2:
	.size	model_batch_start, .-model_batch_start
	.p2align 4
	.globl	model_batch_stop
	.hidden	model_batch_stop
	.type	model_batch_stop, @function
model_batch_stop:
.LFB3:
	.cfi_startproc
	movq	$1129578496, -56(%rsp)
	leaq	-56(%rsp), %rax
	xorl	%edx, %edx
	movq	$0, -48(%rsp)
	movq	$0, -40(%rsp)
	movq	$0, -32(%rsp)
	movq	$0, -24(%rsp)
	movq	$0, -16(%rsp)
	rolq $3,  %rdi ; rolq $13, %rdi
	rolq $61, %rdi ; rolq $51, %rdi
	xchgq %rbx,%rbx
	movq	%rdx, -64(%rsp)
	movq	-64(%rsp), %rax
	ret
	.cfi_endproc
.LFE3:
	.size	model_batch_stop, .-model_batch_stop
	.p2align 4
	.globl	model_collect
	.hidden	model_collect
	.type	model_collect, @function
model_collect:
.LFB4:
	.cfi_startproc
	subq	$64, %rsp
	.cfi_def_cfa_offset 72
	movq	stopped.0@gottpoff(%rip), %rax
	cmpb	$0, %fs:(%rax)
	je	.L5
	movb	$0, %fs:(%rax)
	xorl	%edx, %edx
	leaq	-88(%rsp), %rax
	movq	$1129578500, -88(%rsp)
	movq	$0, -80(%rsp)
	movq	$0, -72(%rsp)
	movq	$0, -64(%rsp)
	movq	$0, -56(%rsp)
	movq	$0, -48(%rsp)
	rolq $3,  %rdi ; rolq $13, %rdi
	rolq $61, %rdi ; rolq $51, %rdi
	xchgq %rbx,%rbx
	movq	%rdx, -112(%rsp)
	movq	-112(%rsp), %rax
.L4:
	addq	$64, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L5:
	.cfi_restore_state
	movl	%edi, %edx
	xorb	$1, %dl
	je	.L7
	testb	%sil, %sil
	je	.L7
	movq	__libc_single_threaded@GOTPCREL(%rip), %rcx
	cmpb	$0, (%rcx)
	jne	.L7
	movb	$1, %fs:(%rax)
	xorl	%edx, %edx
	leaq	-40(%rsp), %rax
	movq	$1129578501, -40(%rsp)
	movq	$0, -32(%rsp)
	movq	$0, -24(%rsp)
	movq	$0, -16(%rsp)
	movq	$0, -8(%rsp)
	movq	$0, (%rsp)
	rolq $3,  %rdi ; rolq $13, %rdi
	rolq $61, %rdi ; rolq $51, %rdi
	xchgq %rbx,%rbx
	movq	%rdx, -104(%rsp)
	movq	-104(%rsp), %rax
	addq	$64, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L7:
	.cfi_restore_state
	movq	off.1@gottpoff(%rip), %rax
	cmpb	%dil, %fs:(%rax)
	jne	.L4
	movb	%dl, %fs:(%rax)
	leaq	8(%rsp), %rax
	xorl	%edx, %edx
	movq	$1129578498, 8(%rsp)
	movq	$0, 16(%rsp)
	movq	$0, 24(%rsp)
	movq	$0, 32(%rsp)
	movq	$0, 40(%rsp)
	movq	$0, 48(%rsp)
	rolq $3,  %rdi ; rolq $13, %rdi
	rolq $61, %rdi ; rolq $51, %rdi
	xchgq %rbx,%rbx
	movq	%rdx, -96(%rsp)
	movq	-96(%rsp), %rax
	addq	$64, %rsp
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE4:
	.size	model_collect, .-model_collect
	.section	.tbss,"awT",@nobits
	.type	stopped.0, @object
	.size	stopped.0, 1
stopped.0:
	.zero	1
	.type	off.1, @object
	.size	off.1, 1
off.1:
	.zero	1
	.section	.note.GNU-stack,"",@progbits
